package engine

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/ThreeDotsLabs/watermill"
	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/ThreeDotsLabs/watermill/message/router/middleware"

	"docket/domain"
	"docket/eventstore"
)

// Reaction is work that follows from events, in whichever process sees them first.
type Reaction struct {
	// Name is that of its checkpoint.
	Name  string
	Types []string
	// Handle gets each event at least once, in order, so it must be idempotent.
	Handle func(context.Context, eventstore.Record) error
}

// React runs the reactions, from when this process opens the log until ctx
// ends. An event that keeps failing is recorded as such and passed over, so
// that it cannot hold up the rest.
func (e *Engine) React(ctx context.Context, reactions ...Reaction) error {
	select {
	case <-e.opened:
	case <-ctx.Done():
		return nil
	}
	store, err := e.open(ctx)
	if err != nil {
		return err
	}
	router, err := e.Router(message.RouterConfig{})
	if err != nil {
		return err
	}
	// Shutting down, or a log that cannot be written, says nothing against the event.
	poison, err := middleware.PoisonQueueWithFilter(failureLog{e}, "failures", func(err error) bool {
		_, unwritable := errors.AsType[*eventstore.Error](err)
		return ctx.Err() == nil && !unwritable
	})
	if err != nil {
		return err
	}
	router.AddMiddleware(poison, e.retrying, middleware.Recoverer)
	for _, reaction := range reactions {
		router.AddConsumerHandler(reaction.Name, reaction.Name, e.Subscriber(store, 1, reaction.Types...), reaction.handle)
	}
	return router.Run(ctx)
}

// Router returns a Watermill router whose errors go to the diagnostic log.
func (e *Engine) Router(config message.RouterConfig) (*message.Router, error) {
	// What Watermill calls information is each start and stop.
	return message.NewRouter(config, watermill.NewSlogLoggerWithLevelMapping(e.Log(), map[slog.Level]slog.Level{slog.LevelInfo: slog.LevelDebug}))
}

// Subscriber tails the log on the engine's clock.
func (e *Engine) Subscriber(store *eventstore.Store, perMessage int, types ...string) *eventstore.Subscriber {
	subscriber := eventstore.NewSubscriber(store, perMessage, types...)
	subscriber.Clock, subscriber.Log = e.Clock, e.Log()
	return subscriber
}

func (e *Engine) retrying(handle message.HandlerFunc) message.HandlerFunc {
	return func(msg *message.Message) ([]*message.Message, error) {
		ctx := msg.Context()
		return nil, e.Retry(ctx, func() (bool, error) {
			_, err := handle(msg)
			if err != nil && ctx.Err() == nil {
				e.Log().Warn("a reaction failed", "reaction", message.HandlerNameFromCtx(ctx), "event", msg.UUID, "error", err)
			}
			return err == nil, err
		})
	}
}

func (r Reaction) handle(msg *message.Message) error {
	records, err := eventstore.Records(msg)
	if err != nil {
		return err
	}
	return r.Handle(msg.Context(), records[0])
}

// failureLog is the poison queue: it publishes into the log.
type failureLog struct{ engine *Engine }

func (f failureLog) Publish(_ string, messages ...*message.Message) error {
	for _, msg := range messages {
		records, err := eventstore.Records(msg)
		if err != nil {
			return err
		}
		failure := domain.ReactionFailed{
			Reaction: msg.Metadata.Get(middleware.PoisonedHandlerKey),
			Seq:      records[0].Seq,
			Error:    msg.Metadata.Get(middleware.ReasonForPoisonedKey),
		}
		key := fmt.Sprintf("failed/%s/%d", failure.Reaction, failure.Seq)
		if err := Open(f.engine, domain.Failures, failure.Reaction, records[0].Scope).Add(msg.Context(), key, failure); err != nil {
			return err
		}
	}
	return nil
}

func (failureLog) Close() error { return nil }
