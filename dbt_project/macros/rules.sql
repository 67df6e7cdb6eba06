{#
    A rule is the named correction for one trap. It compiles to a marked `true`, which the bank turns to
    `false` to learn what missing that trap leads to. Every rule is in every season, and must change nothing
    where its trap is absent.
#}

{% macro applies(name) -%}
    true /* rule {{ name }} */
{%- endmacro %}

{# An expression that is `careful` with the rule and `naive` without it. #}
{% macro rule(name, careful, naive) -%}
    case when {{ applies(name) }} then {{ careful }} else {{ naive }} end
{%- endmacro %}

{# A filter that drops the rows that are `planted`. NULL counts as not planted. #}
{% macro without(name, planted) -%}
    not ({{ applies(name) }} and coalesce({{ planted }}, false))
{%- endmacro %}

{#
    A fact of one season, as text: what a trap's evidence query reveals (NULL without that trap), or a date or
    time zone from the handbook. The build defines this function in the season's private database, because
    dbt's variables end up in Dagster's logs.
#}
{% macro parameter(name) -%}
    season_parameter('{{ name }}')
{%- endmacro %}
