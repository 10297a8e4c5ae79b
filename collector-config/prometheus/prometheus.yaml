global:
  scrape_interval: 10s

rule_files: [rules.yaml]

scrape_configs:
  # Both of each Collector's ports: the plugin's metrics, and the Collector's own.
  - job_name: thinkspan-collector
    file_sd_configs:
      - files: [targets.json]
        refresh_interval: 10s
