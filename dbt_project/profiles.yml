# The build points these at one season's files. The defaults let the project compile with no season.
benchouse:
  target: season
  outputs:
    season:
      type: duckdb
      path: "{{ var('reference', ':memory:') }}"
      threads: 2
      settings:
        TimeZone: UTC
      attach:
        - path: "{{ var('warehouse', ':memory:') }}"
          alias: warehouse
          read_only: "{{ (var('warehouse', '') != '') | as_bool }}"
