{#
    Models and season tables compile to bare names, and connector tables to schema.table. So compiled SQL
    runs unchanged on the ledger's facts, and chains into one SELECT that the gateway accepts.
#}

{% macro ref(name) %}
    {% do return(builtins.ref(name).include(database=false, schema=false)) %}
{% endmacro %}

{% macro source(source_name, table_name) %}
    {% set relation = builtins.source(source_name, table_name) %}
    {% do return(relation.include(database=false, schema=false) if source_name == 'season' else relation) %}
{% endmacro %}
