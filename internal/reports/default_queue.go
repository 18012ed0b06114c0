package reports

// DefaultQueue is the RabbitMQ queue to which graph loaders report, unless they are given another.
const DefaultQueue = "dgraph_ingest_metrics"
