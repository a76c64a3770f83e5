site_name: spherecover
site_description: Fill in the labels of a table from a few labelled rows
use_directory_urls: false # the built pages open straight from the disk
exclude_docs: "*.py"
extra_css: [stylesheets/tables.css]

theme:
  name: material
  font: false # nothing is loaded from the network
  features: [content.code.copy, navigation.footer, navigation.sections]

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_style: numpy
            docstring_section_style: list
            heading_level: 3
            merge_init_into_class: true
            members_order: source
            separate_signature: true
            show_bases: false
            show_root_full_path: false
            show_root_heading: true
            show_source: false

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      toc_depth: 3

validation:
  anchors: warn
  omitted_files: warn
  unrecognized_links: warn

nav:
  - Start: index.md
  - Guides:
      - guides/spreadsheet.md
      - guides/embeddings.md
  - Using it:
      - commands.md
      - labelling.md
      - files.md
      - columns.md
      - report.md
      - scale.md
      - cluster.md
  - How it works:
      - default.md
      - results.md
      - paper.md
      - kernel.md
  - Reference:
      - api.md
      - model-format.md
      - development.md
      - credits.md
