package sim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"

	"ravi/runtime/action"
	"ravi/runtime/engine"
	"ravi/runtime/store"
	"ravi/schema"
	"ravi/schema/scenario"
)

// mocks answers external steps in place of an action.Runner.
type mocks struct {
	steps map[string]*stepMocks
	real  realSteps
	// doubts has what a verify command would find out about a run's step.
	doubts map[store.RunID]doubt
}

type stepMocks struct {
	counted []*scenario.Mock
	// used is how many calls the first of counted has answered.
	used     int
	standing *scenario.Mock
}

type doubt struct {
	verdict, output string
	// unspent is the mock that answered a call which a crash cut off.
	unspent *stepMocks
}

func newMocks(actual realSteps) *mocks {
	return &mocks{steps: map[string]*stepMocks{}, real: actual, doubts: map[store.RunID]doubt{}}
}

func (m *mocks) of(address string) *stepMocks {
	if m.steps[address] == nil {
		m.steps[address] = &stepMocks{standing: &scenario.Mock{}}
	}
	return m.steps[address]
}

func (m *mocks) add(mock *scenario.Mock) {
	if s := m.of(mock.Step); mock.Times > 0 {
		s.counted = append(s.counted, mock)
	} else {
		s.standing = mock
	}
}

func (s *stepMocks) next() *scenario.Mock {
	if len(s.counted) > 0 {
		return s.counted[0]
	}
	return s.standing
}

func (s *stepMocks) spend() {
	if len(s.counted) == 0 {
		return
	}
	if s.used++; s.used == s.counted[0].Times {
		s.counted, s.used = s.counted[1:], 0
	}
}

// answer gives a call's result. One that is cut off uses up no mock, so that a
// step which is asked again gives the same answer.
func (m *mocks) answer(ctx context.Context, start engine.Start, c *call, isCutOff bool) action.Result {
	if c.refusal != nil {
		return action.Result{Outcome: action.Failed, Error: c.refusal.Error(), Unresolved: errors.Is(c.refusal, action.ErrUnresolved)}
	}
	s := m.of(c.address)
	mock := s.next()
	result := mockedResult(mock, c.step)
	if mock.Real {
		result = m.real.run(ctx, start.Request, c)
	}
	d := doubt{verdict: mock.Verify, output: string(result.Output.Text)}
	switch {
	case !isCutOff:
		s.spend()
	case result.Outcome == action.Succeeded:
		d.verdict, d.unspent = "done", s
	case result.Outcome == action.Failed:
		d.verdict = "absent"
	}
	if c.step.Verify != "" {
		m.doubts[start.Try.Run] = d
	}
	return result
}

func (m *mocks) neverBegan(start engine.Start) { m.doubts[start.Try.Run] = doubt{verdict: "absent"} }

func (m *mocks) verify(start engine.Start) action.Result {
	// With no doubt on record, a crash came before the step had its turn.
	d, isKnown := m.doubts[start.Try.Run]
	if !isKnown {
		d.verdict = "absent"
	}
	if d.unspent != nil {
		d.unspent.spend()
	}
	if d.verdict == "" {
		return action.Result{Outcome: action.Failed, Error: "its mock does not set verify"}
	}
	return action.Result{Outcome: action.Succeeded, Output: action.Output{Text: []byte(d.verdict + "\n" + d.output)}}
}

func mockedResult(mock *scenario.Mock, step *schema.Step) action.Result {
	result := action.Result{Outcome: action.Succeeded, Output: action.Output{Text: []byte(mock.Output), Code: mock.Code}}
	switch {
	case mock.Outcome != "":
		result.Outcome, result.Retryable, result.Error = action.Outcome(mock.Outcome), true, "its mock says "+mock.Outcome
	case step.HTTP != nil:
		result.Output.Code = cmp.Or(mock.Code, http.StatusOK)
		if result.Outcome, result.Retryable = action.JudgeStatus(result.Output.Code, step.SafeToRepeat()); result.Outcome != action.Succeeded {
			result.Error = fmt.Sprintf("its mock answered %d", mock.Code)
		}
	case mock.Code != 0:
		result.Outcome, result.Retryable, result.Error = action.Failed, true, fmt.Sprintf("exit code %d", mock.Code)
	}
	return result
}

func (p *player) takeResult(start engine.Start, result action.Result) {
	p.going = p.going[1:]
	if !start.Request.Verify && result.Outcome != action.Unknown {
		delete(p.mocks.doubts, start.Try.Run)
	}
	p.turn(func(t *engine.Turn) { t.StepEnded(start.Try, result, false) })
}
