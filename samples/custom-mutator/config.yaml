features:
  set-proxy:
    httpProxy: http://proxy.example:3128
    httpsProxy: http://proxy.example:3128
    noProxy: [.corp.example]
namespaces:
  "*": [set-proxy]
