rule_files: [alerts.yml]

scrape_configs:
  - job_name: jobnet
    scrape_interval: 15s
    authorization:
      # jobnet token create --all-tenants --role viewer --name prometheus > jobnet-token
      credentials_file: jobnet-token
    static_configs:
      - targets: ["jobnet-web:8750"]
