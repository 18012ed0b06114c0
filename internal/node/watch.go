package node

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

// saveAllPause is how often the cursors of quiet partitions are stored.
const saveAllPause = 10 * time.Second

// watch keeps the lag current, and has the client read each partition as soon as Kafka can describe it.
// It returns when ctx ends or the consumer cannot go on.
func (c *consumer) watch(ctx context.Context) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	every(ctx, refreshPause, func() {
		topics, err := c.surveyor.survey(ctx)
		if err != nil {
			c.node.noteFault(ctx, err)
			return
		}
		c.node.noteFault(ctx, firstFault(topics))
		if err := c.follow(ctx, topics); err != nil {
			stop(err)
		}
	})
	return context.Cause(ctx)
}

func firstFault(topics []topicSurvey) error {
	for _, topic := range topics {
		if topic.fault != nil {
			return fmt.Errorf("%s: %w", topic.name, topic.fault)
		}
		for _, number := range slices.Sorted(maps.Keys(topic.partitions)) {
			if partition := topic.partitions[number]; partition.fault != nil {
				return fmt.Errorf("%v: %w", partition.id, partition.fault)
			}
		}
	}
	return nil
}

// stall is a partition that has had offsets to read for a whole pause, and has given no message.
type stall struct {
	survey *partitionSurvey
	next   int64
}

func (c *consumer) follow(ctx context.Context, topics []topicSurvey) error {
	stalls, err := c.observe(ctx, topics)
	if err != nil {
		return err
	}
	for _, stalled := range stalls {
		to, err := c.surveyor.skipRemoved(ctx, stalled.survey, stalled.next)
		if err != nil {
			c.node.noteFault(ctx, fmt.Errorf("%v: %w", stalled.survey.id, err))
			return nil // the next survey tries again
		}
		if err := c.skip(ctx, stalled, min(to, stalled.survey.held.end)); err != nil {
			return err
		}
	}
	return nil
}

// observe compares the position with what Kafka holds.
func (c *consumer) observe(ctx context.Context, topics []topicSurvey) ([]stall, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var stalls []stall
	for _, topic := range topics {
		if topic.fault != nil {
			continue
		}
		if err := c.matchPartitions(ctx, topic); err != nil {
			return nil, err
		}
		// All are checked before any is read, since a doubt about one can spread to the others.
		for _, survey := range topic.partitions {
			if err := c.checkEnds(ctx, survey); err != nil {
				return nil, err
			}
		}
		stalls = append(stalls, c.readPartitions(topic)...)
	}
	if time.Since(c.savedAllAt) >= saveAllPause {
		return stalls, c.conclude(c.saveAll())
	}
	return stalls, c.conclude(c.save())
}

// conclude returns a step's error, or else errStartOver if the step has made that necessary.
func (c *consumer) conclude(err error) error {
	if err == nil && c.mustStartOver {
		return errStartOver
	}
	return err
}

// matchPartitions gives the position one cursor for each of a topic's partitions, and no others.
func (c *consumer) matchPartitions(ctx context.Context, topic topicSurvey) error {
	for id, cursor := range c.at.cursors {
		if id.Topic != topic.name {
			continue
		}
		// A topic never loses a partition. If its id is the same, the broker has only not heard of this one yet.
		isSameTopic := topic.id != (topicID{}) && topic.id == cursor.TopicID
		isGone := topic.partitions[id.Number] == nil && !isSameTopic
		if isGone || cursor.TopicID.differsFrom(topic.id) {
			if err := c.doubt(ctx, cursor, "the topic was deleted and made again", 0); err != nil {
				return err
			}
		}
		if isGone {
			c.at.forget(cursor)
		}
		if topic.id != (topicID{}) {
			cursor.TopicID = topic.id
		}
	}
	for _, survey := range topic.partitions {
		if c.at.cursors[survey.id] != nil {
			continue
		}
		from, err := c.at.newOrigin()
		if err != nil {
			return err
		}
		c.at.cursors[survey.id] = &cursor{ID: survey.id, TopicID: topic.id, Origin: from, Next: notBegun}
		c.at.moved[survey.id] = true
	}
	c.described[topic.name] = true
	return nil
}

// checkEnds looks for a cursor that lies outside its partition.
func (c *consumer) checkEnds(ctx context.Context, survey *partitionSurvey) error {
	cursor := c.at.cursors[survey.id]
	if survey.fault != nil || cursor.Next == notBegun {
		return nil
	}
	// What has been read since Kafka was asked may lie beyond the end that it named.
	nextBefore := cursor.Next
	if p := c.partitions[survey.id]; p != nil {
		nextBefore = p.nextAtSurvey
	}
	if survey.held.end < nextBefore {
		return c.doubt(ctx, cursor, causeCutShort, 0)
	}
	return c.checkStart(ctx, cursor, survey.held.start)
}

// readPartitions notes a survey, and has the client read those partitions that it does not read yet.
func (c *consumer) readPartitions(topic topicSurvey) (stalls []stall) {
	if c.mustStartOver {
		return nil
	}
	added := map[int32]kgo.Offset{}
	for number, survey := range topic.partitions {
		if survey.fault != nil {
			continue
		}
		latest := checkpoint{end: survey.held.end, at: topic.askedAt, tombstoneLife: topic.tombstoneLife}
		p := c.partitions[survey.id]
		if p == nil {
			p = c.begin(survey, latest)
			added[number] = kgo.NewOffset().At(p.Next).WithEpoch(p.Epoch)
		} else if p.Next == p.nextAtSurvey && p.Next < p.survey.held.end {
			stalls = append(stalls, stall{survey: survey, next: p.Next})
		}
		if p.Next >= p.checkpoint.end {
			p.checkpoint = latest
		}
		p.survey = survey
		p.nextAtSurvey = p.Next
		p.tombstoneLifeNow = topic.tombstoneLife
		c.noteProgress(p)
	}
	if len(added) > 0 {
		c.client.AddConsumePartitions(map[string]map[int32]kgo.Offset{topic.name: added})
	}
	return stalls
}

func (c *consumer) begin(survey *partitionSurvey, latest checkpoint) *partition {
	p := &partition{cursor: c.at.cursors[survey.id], goal: survey.held.end, checkpoint: latest}
	if p.Next == notBegun {
		// A reading from the start has no value yet whose delete it could lack.
		p.CompleteAt = latest.at
		p.TombstoneLife = latest.tombstoneLife
		c.firstPasses[p.Origin] = true
	}
	if p.Next < survey.held.start {
		p.moveTo(survey.held.start, noEpoch)
	}
	c.partitions[survey.id] = p
	c.at.moved[survey.id] = true
	return p
}

func (c *cursor) moveTo(next int64, epoch int32) {
	c.Next = next
	c.Epoch = epoch
}

// skip moves a stalled partition past offsets that hold nothing.
func (c *consumer) skip(ctx context.Context, stalled stall, to int64) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	p := c.partitions[stalled.survey.id]
	if p == nil || p.Next != stalled.next || to <= p.Next {
		return nil
	}
	if err := c.checkGap(ctx, p, to, stalled.survey.held); err != nil {
		return err
	}
	if p.isReading() {
		p.moveTo(to, noEpoch)
		c.at.moved[p.ID] = true
	}
	return c.conclude(c.save())
}

// isReading is false once a doubt has sent a partition back to its start.
func (p *partition) isReading() bool { return p != nil && p.Next != notBegun }
