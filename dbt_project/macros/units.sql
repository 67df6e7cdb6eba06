{# The day in the shop's time zone of a UTC timestamp. #}
{% macro shop_date(timestamp) -%}
    {%- set zone = "(select max(iana_timezone) from " ~ source('shopify', 'shop') ~ ")" -%}
    {{ rule('utc_timestamps', "timezone(" ~ zone ~ ", timezone('UTC', " ~ timestamp ~ "))::date", timestamp ~ "::date") }}
{%- endmacro %}

{# Whole cents, so that sums are exact and the same in any order. #}
{% macro cents(dollars) -%}
    round(({{ dollars }}) * 100)::bigint
{%- endmacro %}
