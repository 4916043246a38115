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
  - concepts.md
  - Guides:
      - guides/index.md
      - guides/own-data.md
      - guides/public-data.md
      - guides/from-sequencing.md
      - guides/covariates.md
      - guides/validate.md
      - guides/published-signature.md
      - guides/classifier.md
      - guides/show.md
      - guides/query.md
      - guides/patients.md
      - guides/manuscript.md
      - guides/privacy.md
      - guides/failures.md
      - guides/schedule.md
      - guides/deployment.md
      - guides/python.md
      - guides/adding-a-method.md
  - Reference:
      - reference/index.md
      - reference/study-file.md
      - reference/commands.md
      - reference/operations.md
      - reference/files.md
      - reference/inputs.md
      - reference/public-data.md
      - reference/gene-names.md
      - reference/sequencing.md
      - reference/arrays.md
      - reference/event-names.md
      - reference/recipes.md
      - reference/recipes-survival.md
      - reference/classifiers.md
      - reference/published.md
      - reference/signature-file.md
      - reference/report.md
      - reference/tables.md
      - reference/python-api.md
  - Evidence:
      - evidence/index.md
      - evidence/validation.md
      - evidence/adjustment.md
      - evidence/resampling.md
      - evidence/pooling.md
      - evidence/cox.md
      - evidence/events.md
      - evidence/biology.md
      - evidence/further.md
      - evidence/papers.md
      - evidence/league.md
      - evidence/benchmarks.md
      - evidence/checks.md
  - changelog.md
  - contributing.md
