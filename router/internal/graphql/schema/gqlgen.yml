schema: [schema.graphql]
exec:
  filename: generated.go
  package: schema
  worker_limit: 8 # or each of a set's columns would get a goroutine at once
omit_complexity: true
omit_gqlgen_version_in_file_notice: true
skip_mod_tidy: true
skip_validation: true # the next build does it
models:
  ID:
    model:
      - github.com/featreg/featreg/router/internal/graphql/schema.Key
      - github.com/featreg/featreg/router/internal/graphql/schema.Number
  String:
    model:
      - github.com/99designs/gqlgen/graphql.String
      - github.com/featreg/featreg/router/internal/graphql/schema.Value
  Int:
    model: github.com/99designs/gqlgen/graphql.Uint32
  Context:
    model: github.com/featreg/featreg/router/internal/graphql/schema.Context
  Value:
    model: github.com/featreg/featreg/router/internal/graphql/schema.Value
  Keys:
    model: github.com/featreg/featreg/models.KeyRequest
  Feature:
    model: github.com/featreg/featreg/router/internal/graphql/schema.Feature
  FeatureSet:
    model: github.com/featreg/featreg/router/internal/graphql/schema.FeatureSet
  Column:
    model: github.com/featreg/featreg/router/internal/graphql/schema.Column
