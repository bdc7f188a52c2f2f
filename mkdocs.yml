site_name: graphdial
site_description: Synthetic twins of real networks, and random graphs with the structure you ask for
use_directory_urls: false
exclude_docs: "*.py"

theme:
  name: readthedocs
  highlightjs: false
  navigation_depth: 2
extra_css: [style.css]

nav:
  - index.md
  - Making graphs:
      - twins.md
      - privacy.md
      - dials.md
      - kinds.md
      - large-graphs.md
  - Studying a network:
      - files.md
      - measures.md
      - null-tests.md
  - Models with a stated law:
      - choosing-a-model.md
      - spatial-models.md
      - hscm.md
      - theory.md
      - estimation.md
      - reproduction.md
  - Look-up:
      - model-files.md
      - benchmarks.md
      - reference.md
      - architecture.md

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_style: numpy
            # Docstrings leave types to the signatures, and describe related parameters together.
            docstring_options: { warnings: false }
            docstring_section_style: list
            heading_level: 3
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            separate_signature: true
            merge_init_into_class: true
