apiVersion: 1
providers:
  - {name: Unstuck, type: file, options: {path: /etc/grafana/dashboards}}
