template: service.yaml
environments:
  dev: { inputs: [dev.yaml] }
  prod: { inputs: [prod.yaml] }
