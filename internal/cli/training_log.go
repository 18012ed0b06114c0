package cli

import (
	"errors"
	"fmt"
	"log/slog"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/featreg/featreg/router/traininglog"
)

type trainingLogFlags struct {
	LogDir        string  `group:"Training log:" placeholder:"DIR" help:"Write the values that are served for feature sets here, as Parquet. They are personal data, so this is off by default."`
	LogSampleRate float64 `group:"Training log:" default:"1" help:"The share of requests to write, above 0 and up to 1. The default is ${default}."`
	LogMaxMB      uint32  `name:"log-max-mb" group:"Training log:" default:"10240" help:"The most that those files may take. The oldest are deleted. The default is ${default}."`
}

// openTrainingLog starts the log, and adds its counts to the metrics.
func (f trainingLogFlags) openTrainingLog(metrics prometheus.Registerer, log *slog.Logger) (*traininglog.Log, error) {
	if f.LogMaxMB == 0 {
		return nil, errors.New("--log-max-mb must be at least 1")
	}
	training, err := traininglog.Open(traininglog.Options{
		Dir:        f.LogDir,
		SampleRate: f.LogSampleRate,
		MaxBytes:   int64(f.LogMaxMB) << 20,
		Logger:     log,
	})
	if err != nil {
		return nil, fmt.Errorf("start the training log: %w", err)
	}
	add := promauto.With(metrics)
	add.NewCounterFunc(prometheus.CounterOpts{
		Name: "featreg_training_log_written_total", Help: "Requests written to the training log.",
	}, func() float64 { return float64(training.Stats().Written) })
	dropped := func(reason string) prometheus.CounterOpts {
		return prometheus.CounterOpts{
			Name:        "featreg_training_log_dropped_total",
			Help:        "Requests that were sampled for the training log, and not written.",
			ConstLabels: prometheus.Labels{"reason": reason},
		}
	}
	add.NewCounterFunc(dropped("memory"), func() float64 { return float64(training.Stats().Overflowed) })
	add.NewCounterFunc(dropped("error"), func() float64 { return float64(training.Stats().Failed) })
	add.NewCounterFunc(prometheus.CounterOpts{
		Name: "featreg_training_log_deleted_files_total", Help: "Files deleted to keep within --log-max-mb.",
	}, func() float64 { return float64(training.Stats().DeletedFiles) })
	add.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "featreg_training_log_waiting_bytes", Help: "Memory held by requests that wait to be written.",
	}, func() float64 { return float64(training.Stats().WaitingBytes) })
	return training, nil
}
