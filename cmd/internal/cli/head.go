package cli

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"docket/cmd/internal/engine"
	"docket/eventstore"
	"docket/projections/verify"
)

func headCommand(eng *engine.Engine) *cobra.Command {
	var onlyKey bool
	command := &cobra.Command{
		Use:   "head",
		Short: "Print the log's signed head, or this machine's public key",
		Long: `Head checks the log's chain and signs its end. Whoever keeps that can later tell,
with verify --head, that nothing up to there was rewritten or cut off.`,
		Example: "  docket head > may.head\n  docket head --key > alice.pub",
		Args:    cobra.NoArgs,
	}
	command.Flags().BoolVar(&onlyKey, "key", false, "print only the public key, for verify --key")
	newReader(eng, command, func(ctx context.Context, r *reader, _ []string) (err error) {
		key, err := r.key(ctx)
		head := ""
		if err == nil && !onlyKey {
			head, err = r.signHead(ctx, key)
		}
		switch {
		case err != nil:
			return err
		case r.json:
			return r.encode(struct {
				Key  string `json:"key"`
				Head string `json:"head,omitempty"`
			}{key.Public, head})
		case onlyKey:
			head = key.Public + "\n"
		}
		_, err = r.out.WriteString(head)
		return err
	})
	return command
}

func (r *reader) signHead(ctx context.Context, key eventstore.Key) (head string, err error) {
	store, err := r.engine.Store(ctx)
	if err != nil {
		return "", err
	}
	err = store.Read(ctx, func(log eventstore.History, _ eventstore.Querier) error {
		end, err := log.Check(nil)
		if err != nil {
			return fmt.Errorf("the log is not signed, because %w", err)
		} else if end.Seq == 0 {
			return fmt.Errorf("%s has no events yet, so there is nothing to sign", store.Path())
		}
		head, err = key.Sign(end)
		return err
	})
	return head, err
}

// trustFlags are what an auditor brings to verify.
type trustFlags struct {
	keys []string
	head string
}

func (f *trustFlags) addTo(command *cobra.Command) {
	command.Flags().StringArrayVar(&f.keys, "key", nil, "require this public `key`, or those in this file, and no other to have signed; may be repeated")
	command.Flags().StringVar(&f.head, "head", "", "require the log to continue the earlier head in this `file`, or this last hash")
}

var isHash = regexp.MustCompile(`^[0-9a-f]{64}$`).MatchString

func (f *trustFlags) read() (trust verify.Trust, _ error) {
	for _, given := range f.keys {
		keys := strings.Fields(inFileOr(given))
		for _, key := range append(keys, "")[:max(len(keys), 1)] {
			if !eventstore.IsKey(key) {
				return trust, usagef("--key takes a public key as `docket head --key` prints it, or a file of them, and %.20q is neither", given)
			}
		}
		trust.Keys = append(trust.Keys, keys...)
	}
	text := inFileOr(f.head)
	if hash := strings.ToLower(strings.TrimSpace(text)); f.head == "" || isHash(hash) {
		trust.Head.Hash = hash
		return trust, nil
	}
	head, err := eventstore.OpenHead(text)
	if err != nil {
		return trust, usagef("--head takes a file that `docket head` wrote, or a last hash. Of %.40q, %w", f.head, err)
	}
	trust.Head = head
	return trust, nil
}

// inFileOr returns the content of the file of that name, or else the name.
func inFileOr(name string) string {
	content, err := os.ReadFile(name)
	if err != nil {
		return name
	}
	return strings.TrimPrefix(string(content), "\ufeff")
}
