package catalog

import (
	"slices"
	"strings"
	"testing"

	"ravi/schema"
	"ravi/schema/expr"
	"ravi/schema/subject"
)

func fieldOf(topic schema.Topic, path string) (schema.TopicField, bool) {
	at := slices.IndexFunc(topic.Fields, func(f schema.TopicField) bool { return f.Path == path })
	if at < 0 {
		return schema.TopicField{}, false
	}
	return topic.Fields[at], true
}

func TestEachTopicDescribesItsOwnExample(t *testing.T) {
	kinds := map[string]expr.Kind{
		"string": expr.KindString, "number": expr.KindNumber, "boolean": expr.KindBool, "object": expr.KindObject, "array": expr.KindList,
	}
	for _, topic := range All() {
		example := expr.Raw(string(topic.Example))
		if err := subject.CheckPattern(topic.Pattern); err != nil || topic.Summary == "" || !example.Exists() {
			t.Errorf("%s is incomplete: %v", topic.Pattern, err)
		}
		for _, field := range topic.Fields {
			path := strings.Split(field.Path, ".")
			got, isDue := example.Get(path...).Kind(), !field.Optional && example.Get(path[:len(path)-1]...).Exists()
			if want, known := kinds[field.Type]; !known || got != want && (got > expr.KindNull || isDue) {
				t.Errorf("%s: %s is %s in the example, not %s", topic.Pattern, field.Path, got, field.Type)
			}
		}
		for _, path := range topic.Absent {
			if _, listed := fieldOf(topic, path); listed {
				t.Errorf("%s: %s is both listed and absent", topic.Pattern, path)
			}
		}
		if _, listed := fieldOf(topic, topic.ID); topic.ID != "" && !listed {
			t.Errorf("%s: the id %s is no field", topic.Pattern, topic.ID)
		}
		if message, err := expr.ParseTemplate(topic.Template, expr.InMessage).Eval(&expr.Scope{Data: example}); err != nil || strings.Contains(message.String(), "{{") {
			t.Errorf("%s: the template gives %q, %v", topic.Pattern, message, err)
		}
	}
}

func TestLookupFindsTheNarrowestTopic(t *testing.T) {
	declared := []schema.Topic{{Pattern: "shop.>"}, {Pattern: "shop.*.>"}, {Pattern: "shop.*.paid"}, {Pattern: "shop.order.paid"}}
	for pattern, want := range map[string]string{
		"ravi.inbound.reaction": "ravi.inbound.reaction", "ravi._cli.cli.a.b": "ravi._cli.cli.*.*", "ravi.main.cli.a.*": "ravi.*.cli.*.*",
		"ravi.watch.github.push": "ravi.watch.*.*", "ravi.watch.github.release.published": "ravi.watch.>",
		"shop.order.paid": "shop.order.paid", "shop.tip.paid": "shop.*.paid", "shop.a.b.c": "shop.*.>", "shop.a": "shop.>",
		"ravi.inbound.*": "", "other": "",
	} {
		if got, found := Lookup(pattern, declared); got.Pattern != want || found != (want != "") || Has(pattern) != strings.HasPrefix(want, "ravi.") {
			t.Errorf("Lookup(%s) = %q, %v; want %q", pattern, got.Pattern, found, want)
		}
	}
}

func TestDeclaredFieldsExtendTheCatalog(t *testing.T) {
	const reply = "ravi.inbound.reply"
	own := schema.Topic{Pattern: reply, ID: "chatId", Fields: []schema.TopicField{{Path: "chatId", Type: "string"}, {Path: "text", Optional: true}}}
	got, _ := Lookup(reply, []schema.Topic{own})
	_, added := fieldOf(got, "chatId")
	_, kept := fieldOf(got, "senderId")
	text, _ := fieldOf(got, "text")
	if !added || !kept || !got.Closed || got.ID != "chatId" || slices.Contains(got.Absent, "chatId") || !text.Optional || !text.ThirdParty {
		t.Errorf("got %+v", got)
	}
	plain, _ := Lookup(reply, nil)
	if text, _ := fieldOf(plain, "text"); text.Optional || len(plain.Fields) != 3 || !slices.Contains(plain.Absent, "chatId") {
		t.Errorf("the catalog itself changed: %+v", plain)
	}
}

func TestRealName(t *testing.T) {
	for alias, want := range map[string]string{
		"whatsapp.*.reaction": "ravi.inbound.reaction", "whatsapp.main.reaction": "ravi.inbound.reaction",
		"matrix.*.inbound": "ravi.inbound.reply", "whatsapp.>": "", "ravi.inbound.reaction": "",
	} {
		if got, found := RealName(alias); got != want || found != Has(got) {
			t.Errorf("RealName(%s) = %q, %v; want %q", alias, got, found, want)
		}
	}
}
