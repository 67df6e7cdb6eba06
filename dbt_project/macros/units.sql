{# The day in the shop's time zone of a UTC timestamp. #}
{% macro shop_date(timestamp) -%}
    {%- set zone = parameter('time_zone') -%}
    {{ rule('utc_timestamps', "timezone(" ~ zone ~ ", timezone('UTC', " ~ timestamp ~ "))::date", timestamp ~ "::date") }}
{%- endmacro %}

{# Whole cents, so that sums are exact and the same in any order. #}
{% macro cents(dollars) -%}
    round(({{ dollars }}) * 100)::bigint
{%- endmacro %}
