package node

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const (
	askTimeout = 5 * time.Second
	// configLife is how long a topic's configuration is taken to be unchanged.
	configLife = 10 * time.Second
	// forever is the life of a tombstone in a topic that is not compacted.
	forever = time.Duration(math.MaxInt64)
	// assumedTombstoneLife stands in where Kafka does not tell. It is far below Kafka's default of a day.
	assumedTombstoneLife = 10 * time.Minute
	peekBytes            = 16 << 10
)

// The values by which Kafka's protocol asks for a partition's ends.
const (
	earliestOffset = -2
	latestOffset   = -1
	readCommitted  = 1
)

// offsetRange is the offsets that a partition holds, from start up to end.
type offsetRange struct{ start, end int64 }

// topicSurvey is what Kafka said of a topic. If fault is set, the rest is not.
type topicSurvey struct {
	name    string
	fault   error
	id      topicID
	askedAt time.Time
	// tombstoneLife is the least time for which compaction leaves a tombstone in the topic.
	tombstoneLife time.Duration
	partitions    map[int32]*partitionSurvey
}

// partitionSurvey is what Kafka said of a partition. If fault is set, held is not.
type partitionSurvey struct {
	id      partitionID
	topicID topicID
	leader  int32
	// held ends at the first transaction that is still open.
	held  offsetRange
	fault error
}

// surveyor asks Kafka about topics. It has its own client, so that no question waits behind a fetch.
type surveyor struct {
	client *kgo.Client
	topics []string
	log    *slog.Logger

	configs map[string]topicConfig
}

type topicConfig struct {
	tombstoneLife time.Duration
	askedAt       time.Time
	isAssumed     bool
}

// survey fails only if no broker answers. A topic or a partition that has a fault does not hold up the others.
func (s *surveyor) survey(ctx context.Context) ([]topicSurvey, error) {
	topics, err := s.lookUp(ctx)
	if err != nil {
		return nil, fmt.Errorf("look up the topics: %w", err)
	}
	byLeader := map[int32][]*partitionSurvey{}
	for _, topic := range topics {
		for _, partition := range topic.partitions {
			if partition.fault == nil {
				byLeader[partition.leader] = append(byLeader[partition.leader], partition)
			}
		}
	}
	var asking sync.WaitGroup
	for leader, partitions := range byLeader {
		asking.Go(func() { s.findEnds(ctx, leader, partitions) })
	}
	for i, topic := range topics {
		if topic.fault == nil {
			topics[i].tombstoneLife = s.tombstoneLife(ctx, topic.name)
		}
	}
	asking.Wait()
	return topics, nil
}

func (s *surveyor) lookUp(ctx context.Context) ([]topicSurvey, error) {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	askedAt := time.Now()
	request := kmsg.NewPtrMetadataRequest()
	for _, name := range s.topics {
		request.Topics = append(request.Topics, kmsg.MetadataRequestTopic{Topic: &name})
	}
	answer, err := request.RequestWith(ctx, s.client)
	if err != nil {
		return nil, err
	}
	var topics []topicSurvey
	for _, described := range answer.Topics {
		if described.Topic == nil {
			return nil, errors.New("the broker left out a topic's name")
		}
		topics = append(topics, topicSurveyOf(described, askedAt))
	}
	return topics, nil
}

func topicSurveyOf(described kmsg.MetadataResponseTopic, askedAt time.Time) topicSurvey {
	name := *described.Topic
	if err := kerr.ErrorForCode(described.ErrorCode); err != nil {
		return topicSurvey{name: name, fault: err}
	}
	topic := topicSurvey{name: name, id: described.TopicID, askedAt: askedAt, partitions: map[int32]*partitionSurvey{}}
	for _, p := range described.Partitions {
		partition := &partitionSurvey{
			id:      partitionID{Topic: name, Number: p.Partition},
			topicID: topic.id,
			leader:  p.Leader,
		}
		if p.Leader < 0 {
			partition.fault = kerr.LeaderNotAvailable
		}
		topic.partitions[p.Partition] = partition
	}
	return topic
}

// findEnds fills in what each of one broker's partitions holds, or else its fault.
func (s *surveyor) findEnds(ctx context.Context, leader int32, partitions []*partitionSurvey) {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	starts := s.listOffsets(ctx, leader, partitions, earliestOffset)
	ends := s.listOffsets(ctx, leader, partitions, latestOffset)
	for _, partition := range partitions {
		start, end := starts[partition.id], ends[partition.id]
		partition.held = offsetRange{start: start.offset, end: end.offset}
		partition.fault = start.err
		if start.err == nil {
			partition.fault = end.err
		}
	}
}

type listedOffset struct {
	offset int64
	err    error
}

var errLeftOut = errors.New("the broker left it out of its answer")

// listOffsets asks one broker once. The library's own call would retry until every partition has a leader.
func (s *surveyor) listOffsets(
	ctx context.Context, leader int32, partitions []*partitionSurvey, which int64,
) map[partitionID]listedOffset {
	byTopic := map[string][]kmsg.ListOffsetsRequestTopicPartition{}
	for _, partition := range partitions {
		asked := kmsg.NewListOffsetsRequestTopicPartition()
		asked.Partition = partition.id.Number
		asked.Timestamp = which
		byTopic[partition.id.Topic] = append(byTopic[partition.id.Topic], asked)
	}
	request := kmsg.NewPtrListOffsetsRequest()
	request.IsolationLevel = readCommitted
	for topic, asked := range byTopic {
		request.Topics = append(request.Topics, kmsg.ListOffsetsRequestTopic{Topic: topic, Partitions: asked})
	}

	listed := map[partitionID]listedOffset{}
	failAll := func(err error) {
		for _, partition := range partitions {
			listed[partition.id] = listedOffset{err: err}
		}
	}
	answer, err := request.RequestWith(ctx, s.client.Broker(int(leader)))
	if err != nil {
		failAll(err)
		return listed
	}
	failAll(errLeftOut)
	for _, topic := range answer.Topics {
		for _, p := range topic.Partitions {
			id := partitionID{Topic: topic.Topic, Number: p.Partition}
			listed[id] = listedOffset{offset: p.Offset, err: kerr.ErrorForCode(p.ErrorCode)}
		}
	}
	return listed
}

func (s *surveyor) tombstoneLife(ctx context.Context, topic string) time.Duration {
	known := s.configs[topic]
	if time.Since(known.askedAt) < configLife {
		return known.tombstoneLife
	}
	life, err := s.askTombstoneLife(ctx, topic)
	if err != nil {
		life = assumedTombstoneLife
	}
	if err != nil && !known.isAssumed && ctx.Err() == nil {
		const message = "cannot read the topic's delete.retention.ms; allow DescribeConfigs on it"
		s.log.WarnContext(ctx, message, "topic", topic, "assumed", life.String(), "error", err)
	}
	s.configs[topic] = topicConfig{tombstoneLife: life, askedAt: time.Now(), isAssumed: err != nil}
	return life
}

func (s *surveyor) askTombstoneLife(ctx context.Context, topic string) (time.Duration, error) {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	answer, err := kadm.NewClient(s.client).DescribeTopicConfigs(ctx, topic)
	if err != nil {
		return 0, err
	}
	described, err := answer.On(topic, nil)
	if err != nil {
		return 0, err
	}
	if described.Err != nil {
		return 0, described.Err
	}
	settings := map[string]string{}
	for _, setting := range described.Configs {
		settings[setting.Key] = setting.MaybeValue()
	}
	if policy, isKnown := settings["cleanup.policy"]; isKnown && !strings.Contains(policy, "compact") {
		return forever, nil
	}
	millis, err := strconv.ParseInt(settings["delete.retention.ms"], 10, 64)
	if err != nil {
		return 0, err
	}
	// Compaction still removes a tombstone that a later message replaces, so no compacted topic counts as forever.
	return time.Duration(min(millis, forever.Milliseconds()-1)) * time.Millisecond, nil
}

// skipRemoved returns how far from an offset the partition surely holds no message, not even an aborted one.
// A consumer cannot tell: it is given nothing for what compaction has removed.
func (s *surveyor) skipRemoved(ctx context.Context, partition *partitionSurvey, from int64) (int64, error) {
	answer, err := s.peek(ctx, partition, from)
	if err != nil {
		return 0, fmt.Errorf("look at offset %d: %w", from, err)
	}
	options := kgo.ProcessFetchPartitionOpts{Offset: from, KeepControlRecords: true}
	found, next := kgo.ProcessFetchPartition(options, answer, kgo.DefaultDecompressor(), nil)
	switch {
	case found.Err != nil:
		return 0, fmt.Errorf("look at offset %d: %w", from, found.Err)
	case len(found.Records) > 0:
		return found.Records[0].Offset, nil
	case len(answer.RecordBatches) > 0: // compaction has emptied them
		return next, nil
	}
	return max(from, found.HighWatermark), nil
}

// peek fetches the first batches from an offset on. A broker sends at least one, if there is one.
func (s *surveyor) peek(
	ctx context.Context, partition *partitionSurvey, from int64,
) (*kmsg.FetchResponseTopicPartition, error) {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	asked := kmsg.NewFetchRequestTopicPartition()
	asked.Partition = partition.id.Number
	asked.FetchOffset = from
	asked.PartitionMaxBytes = peekBytes
	request := kmsg.NewPtrFetchRequest()
	request.Topics = []kmsg.FetchRequestTopic{{
		Topic:      partition.id.Topic,
		TopicID:    partition.topicID,
		Partitions: []kmsg.FetchRequestTopicPartition{asked},
	}}
	answer, err := request.RequestWith(ctx, s.client.Broker(int(partition.leader)))
	if err != nil {
		return nil, err
	}
	if err := kerr.ErrorForCode(answer.ErrorCode); err != nil {
		return nil, err
	}
	if len(answer.Topics) == 0 || len(answer.Topics[0].Partitions) == 0 { // as when a quota is used up
		return nil, errLeftOut
	}
	return &answer.Topics[0].Partitions[0], nil
}
