package cli

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"github.com/featreg/featreg/internal/node"
)

type kafkaFlags struct {
	KafkaBrokers  []string `group:"Kafka:" placeholder:"HOST:PORT" help:"Consume updates from this cluster."`
	KafkaTopic    []string `group:"Kafka:" default:"user-feature-updates" placeholder:"NAME" help:"The topics to read. The default is ${default}."`
	KafkaTLS      bool     `name:"kafka-tls" group:"Kafka:" help:"Connect with TLS."`
	KafkaCA       string   `name:"kafka-ca" group:"Kafka:" placeholder:"FILE" help:"Connect with TLS, and trust only these certificates, in PEM."`
	KafkaUser     string   `group:"Kafka:" placeholder:"NAME" help:"Sign in with SASL."`
	KafkaPassword string   `group:"Kafka:" placeholder:"SECRET" help:"That user's password."`
	KafkaSASL     string   `name:"kafka-sasl" group:"Kafka:" enum:"scram-sha-512,scram-sha-256,plain" default:"scram-sha-512" help:"One of ${enum}. The default is the first."`
}

func (f kafkaFlags) kafka() (node.Kafka, error) {
	topics := slices.Compact(slices.Sorted(slices.Values(f.KafkaTopic)))
	if len(topics) == 0 || slices.Contains(topics, "") {
		return node.Kafka{}, errors.New("--kafka-topic cannot be empty")
	}
	if (f.KafkaUser == "") != (f.KafkaPassword == "") {
		return node.Kafka{}, errors.New("SASL needs both --kafka-user and --kafka-password")
	}
	var options []kgo.Opt
	if f.KafkaUser != "" {
		options = append(options, kgo.SASL(f.mechanism()))
	}
	if f.KafkaCA != "" {
		config, err := f.tlsConfig()
		if err != nil {
			return node.Kafka{}, err
		}
		options = append(options, kgo.DialTLSConfig(config))
	} else if f.KafkaTLS {
		options = append(options, kgo.DialTLS())
	}
	return node.Kafka{Brokers: f.KafkaBrokers, Topics: topics, Options: options}, nil
}

// tlsConfig trusts only the certificates in --kafka-ca.
func (f kafkaFlags) tlsConfig() (*tls.Config, error) {
	pem, err := os.ReadFile(f.KafkaCA)
	if err != nil {
		return nil, fmt.Errorf("--kafka-ca: %w", err)
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(pem) {
		return nil, errors.New("--kafka-ca holds no certificate in PEM")
	}
	return &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}, nil
}

func (f kafkaFlags) mechanism() sasl.Mechanism {
	user := scram.Auth{User: f.KafkaUser, Pass: f.KafkaPassword}
	switch f.KafkaSASL {
	case "plain":
		return plain.Auth{User: f.KafkaUser, Pass: f.KafkaPassword}.AsMechanism()
	case "scram-sha-256":
		return user.AsSha256Mechanism()
	}
	return user.AsSha512Mechanism()
}
