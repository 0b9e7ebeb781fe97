package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"ravi/compiler/daemonjob"
	"ravi/runtime/api"
	"ravi/schema"
	"ravi/schema/catalog"
	"ravi/schema/expr"
)

// topicView is a topic of the catalog, with the daemon's keys too.
type topicView struct {
	schema.Topic
	Pattern         string         `json:"pattern"`
	Schema          topicSchema    `json:"schema"`
	MessageTemplate *topicTemplate `json:"messageTemplate,omitempty"`
}

type topicSchema struct {
	Fields []schema.TopicField `json:"fields"`
}

type topicTemplate struct {
	ID       string `json:"id"`
	Template string `json:"template"`
}

type topicListing struct {
	listing
	Topics []expr.Value `json:"topics"`
}

func (a *app) topicsCommand() *cobra.Command {
	var flags listFlags
	command := &cobra.Command{
		Use: "topics", Short: "List the Ravi daemon's topics, with their fields and templates", Example: "  ravi triggers topics", Args: takes(0, 0),
		RunE: func(*cobra.Command, []string) error { return a.listTopics(flags) },
	}
	flags.add(command, 0)
	return command
}

func (a *app) listTopics(flags listFlags) error {
	all := catalog.All()
	from, to := flags.Bounds(len(all))
	var views []topicView
	for _, topic := range all[from:to] {
		view := topicView{Topic: topic, Pattern: topic.Pattern, Schema: topicSchema{append([]schema.TopicField{}, topic.Fields...)}}
		if topic.Template != "" {
			view.MessageTemplate = &topicTemplate{daemonjob.TemplateID(topic.Pattern), topic.Template}
		}
		views = append(views, view)
	}
	if !a.json && len(flags.fields) > 0 {
		return printList(a, flags, api.List[topicView]{Items: views, Total: len(all)})
	}
	items, err := pickFields(views, flags.fields)
	if err != nil {
		return err
	}
	return a.print(topicListing{listing{len(all), to < len(all), items}, items}, func(w io.Writer) {
		for _, view := range views {
			writeTopic(w, view.Topic)
		}
		a.notePart(len(views), to, len(all))
	})
}

func writeTopic(w io.Writer, topic schema.Topic) {
	paths := make([]string, len(topic.Fields))
	for i, field := range topic.Fields {
		paths[i] = field.Path
	}
	fmt.Fprintf(w, "%s\n  %s\n", topic.Pattern, topic.Summary)
	writePairs(w, pair{"  Fields", strings.Join(paths, ", ")}, pair{"  Never sent", strings.Join(topic.Absent, ", ")}, pair{"  Template", topic.Template})
	fmt.Fprintln(w)
}
