package action

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"ravi/schema"
	"ravi/schema/expr"
)

// payloadBudget is how much of a payload goes into variables. It is under what
// Linux allows for one of them, and what any system allows for all.
const payloadBudget = 120 << 10

func (r *Request) isTrigger() bool { return r.Job.Kind == schema.Trigger }

func (j Job) displayName() string { return cmp.Or(j.Name, j.Address) }

// pattern returns what a trigger listens on; a row change counts as a Bases item.
func (j Job) pattern() string { return cmp.Or(j.Topic, schema.BasesTopic) }

func (r *Request) subject() string { return cmp.Or(r.Scope.Topic.String(), r.Job.pattern()) }

// payload is an empty object for work that a sweep repeats, which has no event.
func (r *Request) payload() expr.Value {
	if r.Scope.Data.Exists() {
		return r.Scope.Data
	}
	return expr.Object()
}

// replyTo is zero for an account with no chat, which the daemon could not reply to.
func (r *Request) replyTo() schema.Chat {
	if chat := r.Step.ReplyTo(); chat != nil && chat.ChatID != "" {
		return *chat
	}
	return schema.Chat{}
}

// addTriggerVariables sets what the Ravi daemon gives its shell triggers. A value
// too long for a variable is left empty, not cut: the data file has it.
func (r *Request) addTriggerVariables(env environment) {
	chat := r.replyTo()
	env.setOurs("RAVI_TRIGGER_ID", r.Job.ID)
	env.setOurs("RAVI_TRIGGER_EVENT_COUNT", "1")
	budget := payloadBudget
	for _, v := range []struct{ name, value string }{
		{"RAVI_TRIGGER_NAME", r.Job.displayName()},
		{"RAVI_TRIGGER_TOPIC", r.subject()},
		{"RAVI_TRIGGER_SOURCE_CHANNEL", chat.Channel},
		{"RAVI_TRIGGER_SOURCE_ACCOUNT_ID", chat.AccountID},
		{"RAVI_TRIGGER_SOURCE_CHAT_ID", chat.ChatID},
		{"RAVI_TRIGGER_ACTION_ID", r.payloadText("actionId")},
		{"RAVI_TRIGGER_BLOCK_ID", r.payloadText("blockId")},
		{"RAVI_TRIGGER_USER_ID", r.payloadText("userId")},
		{"RAVI_TRIGGER_CHANNEL_ID", r.payloadText("channelId")},
		{"RAVI_TRIGGER_MESSAGE_TS", r.payloadText("messageTs")},
		{"RAVI_TRIGGER_PROVIDER", r.payloadText("provider")},
		{"RAVI_TRIGGER_INTERACTION_TYPE", r.payloadText("interactionType")},
		{"RAVI_TRIGGER_THREAD_TS", r.payloadText("threadTs")},
		{"RAVI_TRIGGER_RESPONSE_URL_ID", r.payloadText("responseUrlId")},
		{"RAVI_TRIGGER_VALUE", r.payloadText("value")},
	} {
		if env.setOurs(v.name, v.value); len(env[v.name]) > budget {
			env[v.name] = ""
		}
		budget -= len(env[v.name])
	}
}

func (r *Request) payloadText(key string) string {
	if value := r.Scope.Data.Get(key); value.Kind() == expr.KindString {
		return value.String()
	}
	return ""
}

// input is a JSON file for a process, and the variable that names it.
type input struct {
	variable, name string
	content        expr.Value
}

func (r *Request) inputs() []input {
	inputs := []input{{"RAVI_ROW_FILE", "row", r.Scope.Row}, {"RAVI_ROWS_FILE", "rows", r.Scope.Rows}}
	if !r.isTrigger() {
		return inputs
	}
	chat := r.replyTo()
	var source expr.Member
	if chat != (schema.Chat{}) {
		source = member("source", expr.Object(optionalText("channel", chat.Channel), optionalText("accountId", chat.AccountID), optionalText("chatId", chat.ChatID)))
	}
	trigger := expr.Object(optionalText("id", r.Job.ID), optionalText("name", r.Job.displayName()), optionalText("topic", r.Job.pattern()))
	event := expr.Object(optionalText("topic", r.subject()), member("data", r.payload()))
	return append(inputs,
		input{"RAVI_TRIGGER_DATA_FILE", "data", r.payload()},
		input{"RAVI_TRIGGER_EVENT_FILE", "event", expr.Object(member("trigger", trigger), member("event", event), source)},
		input{"RAVI_TRIGGER_EVENTS_FILE", "events", expr.List(event)},
	)
}

// writeInputs writes a process's input files and names them in env. It returns
// the paths to remove, after an error too.
func (t *try) writeInputs(env environment) (paths []string, err error) {
	prefix := filepath.Join(t.home.inputs, rand.Text())
	for _, in := range t.inputs() {
		if !in.content.Exists() {
			continue
		}
		path := prefix + "-" + in.name + ".json"
		paths, env[in.variable] = append(paths, path), path
		if err := os.WriteFile(path, []byte(in.content.Raw()+"\n"), 0o600); err != nil {
			return paths, err
		}
	}
	return paths, nil
}

func (t *try) removeInputs(paths []string) {
	for _, path := range paths {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			t.logger.Warn("could not remove a step's input file", "error", err)
		}
	}
}
