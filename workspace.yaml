load_from:
  - python_module:
      module_name: benchouse_pipeline.orchestration.definitions
      location_name: benchouse
