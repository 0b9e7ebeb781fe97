package lint

import (
	"fmt"
	"slices"
	"strings"

	"ravi/schema"
	"ravi/schema/expr"
)

// Code points that vary an emoji without making it another.
const (
	emojiStyle   = '\uFE0F'
	lightestTone = '\U0001F3FB'
	darkestTone  = '\U0001F3FF'
)

func emojiEquality() Rule {
	return Rule{
		ID:      "emoji-equality",
		Level:   schema.LevelWarning,
		Summary: "`==` on an emoji misses its skin tones and its U+FE0F form.",
		Reason:  "👍, 👍🏽 and 👍 followed by U+FE0F are three different strings, and which one arrives depends on the sender's phone. Some people's approvals would be ignored.",
		Bad: `routine "posts" {
  trigger "approve" {
    topic  = "ravi.inbound.reaction"
    filter = data.emoji == "👍"
    base   = base.posts
    where  = contains(row.msg_ids, data.targetMessageId)
    waive  = { missing-sweep = "People react again." }

    update "mark" { set = { status = "approved" } }
  }
}`,
		Good: `routine "posts" {
  trigger "approve" {
    topic  = "ravi.inbound.reaction"
    filter = strcontains(data.emoji, "👍")
    base   = base.posts
    where  = contains(row.msg_ids, data.targetMessageId)
    waive  = { missing-sweep = "People react again." }

    update "mark" { set = { status = "approved" } }
  }
}`,
		checkJob: checkEmojiEquality,
	}
}

func checkEmojiEquality(c *checker, j *job) {
	// A button's value is the text that we gave it.
	if j.Kind != schema.Trigger || j.Topic == schema.InteractionTopic {
		return
	}
	var advised []rune
	for _, n := range j.nodes {
		ref, values := equalityOf(n.Expr)
		if ref == nil || ref.Name != "data" || len(j.domainOf(ref).options) > 0 || len(ref.Path) > 0 && ref.Path[0] == "payload" {
			continue
		}
		for _, value := range values {
			emoji, found := bareEmoji(value.String())
			if !found || slices.Contains(advised, emoji) || j.listsEveryTone(emoji) {
				continue
			}
			advised = append(advised, emoji)
			fix := fmt.Sprintf(`Test strcontains(%s, "%c").`, ref, emoji)
			if n.Op == expr.OpTextTest {
				fix = fmt.Sprintf("Test %s includes '%c'.", pathOf(ref), emoji)
			}
			c.report(j.Job, c.node(j.Job, n), fmt.Sprintf("This test tells %c from the same emoji with a skin tone or U+FE0F.", emoji), fix)
		}
	}
}

// equalityOf returns the reference and the values of an ==, a != or a contains on a fixed list.
func equalityOf(e *expr.Expr) (*expr.Expr, []expr.Value) {
	if ref, op, value, found := comparisonOf(e); found && (op == expr.OpEqual || op == expr.OpNotEqual) {
		return ref, []expr.Value{value}
	}
	if e.Op != expr.OpCall {
		return nil, nil
	}
	choice, _ := choiceOf(e)
	return choice.ref, choice.values
}

// bareEmoji returns the emoji that a text consists of, without its variants.
func bareEmoji(text string) (rune, bool) {
	if text == "" || text[0] < 0x80 {
		return 0, false
	}
	runes := slices.DeleteFunc([]rune(text), func(r rune) bool { return r == emojiStyle || lightestTone <= r && r <= darkestTone })
	if len(runes) != 1 {
		return 0, false
	}
	r := runes[0]
	return r, 0x2600 <= r && r <= 0x27BF || 0x2B05 <= r && r <= 0x2B55 || 0x1F300 <= r && r <= 0x1FAFF
}

func (j *job) listsEveryTone(emoji rune) bool {
	for tone := lightestTone; tone <= darkestTone; tone++ {
		if !slices.ContainsFunc(j.nodes, func(n node) bool { return strings.Contains(string(n.Value), string([]rune{emoji, tone})) }) {
			return false
		}
	}
	return true
}
