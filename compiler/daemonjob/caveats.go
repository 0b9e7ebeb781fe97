package daemonjob

import (
	"fmt"

	"ravi/schema"
)

// Caveats says where a job cannot do from outside what it would do inside the daemon.
func Caveats(job *schema.Job) []string {
	var caveats []string
	for i := range job.Steps {
		step := &job.Steps[i]
		if chat := step.ReplyTo(); chat != nil && chat.AccountID != "" && chat.ChatID == "" {
			caveats = append(caveats, fmt.Sprintf("The account %s has no effect without a chat: a session replies where it last spoke.", chat.AccountID))
		}
		if p := step.Prompt; p != nil && p.Agent != "" && p.Session != nil {
			caveats = append(caveats, fmt.Sprintf("Where the session %s does not exist yet, it goes to the agent %s only if the runner has RAVI_UPSTREAM "+
				"to ask; otherwise to the daemon's default agent. One that exists keeps its agent.", p.Session, p.Agent))
		}
	}
	return caveats
}
