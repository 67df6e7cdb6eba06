{#
    Models compile to bare names. So compiled SQL runs unchanged on the ledger's facts, and chains into one
    SELECT that the gateway accepts.
#}

{% macro ref(name) %}
    {% do return(builtins.ref(name).include(database=false, schema=false)) %}
{% endmacro %}
