site_name: hookwright
docs_dir: ../docs
site_dir: ../site
exclude_docs: examples/
theme: { name: readthedocs, highlightjs: false }
extra_css: [site.css]
validation:
  anchors: warn
  omitted_files: warn
markdown_extensions:
  - pymdownx.superfences
  - pymdownx.highlight: { noclasses: true } # Only with Pygments can a fence have a title.
nav:
  - index.md
  - Plugin authors: [tutorial.md, writing-plugins.md, middleware.md]
  - Host authors: [hosts.md, migrating.md]
  - Operators: [operating.md, run.md, bulk.md]
  - Guarding text: [guardrail.md, policies.md, detectors.md, validators.md]
  - Models and agents: [models.md, tagging.md, improve.md, suites.md, storage.md]
  - Reference: [hooks.md, config.md, commands.md, failures.md]
  - Contributors: [architecture.md, benchmarks.md]
