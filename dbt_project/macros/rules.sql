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

{# What a trap's evidence query reveals, as text. NULL in a season without that trap. #}
{% macro parameter(name) -%}
    (select max(value) from {{ source('season', 'rule_parameters') }} where name = '{{ name }}')
{%- endmacro %}
