site_name: splicesig
strict: true
use_directory_urls: false
hooks: [docs/hooks.py]
exclude_docs: |
  hooks.py
  __pycache__/

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: readthedocs
  highlightjs: false  # The theme would fetch it from another site.
extra_css: [site.css]

plugins:
  - search:
      separator: '[\s\-.,:=()\[\]"`/]+'  # So that the last part of a dotted name is found.
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            filters: ["!^_"]
            heading_level: 3
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_if_no_docstring: true
            show_labels: false
            show_root_heading: true
            show_signature_annotations: true
            show_source: false

markdown_extensions:
  - pymdownx.highlight: {noclasses: true}
  - pymdownx.superfences
  - toc: {permalink: true, toc_depth: 3}

nav:
  - index.md
  - tutorial.md
  - Your data: [study-file.md, inputs.md, files.md, sequencing.md, arrays.md, event-names.md]
  - Finding a signature: [recipes.md, papers.md, pooling.md, cox.md, recipes-survival.md, classifiers.md, signature-file.md]
  - Judging it: [validation.md, further.md, resampling.md, published.md, events.md, biology.md]
  - Writing it up: [report.md, manuscript.md, privacy.md]
  - Using it: [patients.md, show.md]
  - Running it: [operations.md, deployment.md, tables.md, python.md, reference.md]
  - Measurements: [league.md, benchmarks.md]
  - Development: [contributing.md, adding-a-method.md, changelog.md]
