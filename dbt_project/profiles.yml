# The build runs dbt in a copy of this project, with one season's two files beside it.
benchouse:
  target: season
  outputs:
    season:
      type: duckdb
      path: reference.duckdb
      threads: 2
      settings:
        TimeZone: UTC
      attach:
        - path: warehouse.duckdb
          alias: warehouse
          read_only: true
