features:
  label-cost-centre:
    label: example.com/cost-centre
    fallback: unassigned
  alter-img-registry:
    overrides:
      docker.io: mirror.example/hub
namespaces:
  "team-*": [all]
