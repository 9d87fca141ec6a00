global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

# By DNS, so that each replica is found.
scrape_configs:
  - job_name: holdfast-ingress
    dns_sd_configs: [{ names: [ingress], type: A, port: 8082 }]
  - job_name: holdfast-ledger
    dns_sd_configs: [{ names: [ledger], type: A, port: 8081 }]
