package engine

import (
	"context"
	"log/slog"

	"ravi/runtime/store"
)

// mostLogged is how many runs of one turn get a line each. The store has them all.
const mostLogged = 20

func logEffects(logger *slog.Logger, effects Effects) {
	for _, warning := range effects.Warnings {
		logger.Warn(warning)
	}
	logged := 0
	for _, ending := range effects.Ended {
		if logged < mostLogged && (len(effects.Ended) <= mostLogged || isBad(ending.Run.State)) {
			logEnding(logger, ending)
			logged++
		}
	}
	if rest := len(effects.Ended) - logged; rest > 0 {
		logger.Info("runs ended", "count", rest)
	}
}

func logEnding(logger *slog.Logger, ending Ending) {
	r, level := ending.Run, slog.LevelInfo
	attrs := []slog.Attr{slog.String("job", ending.Job), slog.String("run", r.ID.String())}
	if r.Row != 0 {
		attrs = append(attrs, slog.String("row", r.Row.String()))
	}
	for _, step := range r.Steps {
		if count := step.Result.Get("count"); count.Exists() {
			attrs = append(attrs, slog.String("inserted", count.Raw()))
		}
	}
	if r.Note != "" {
		attrs = append(attrs, slog.String("note", r.Note))
	}
	if isBad(r.State) || r.State == store.Missed {
		level = slog.LevelWarn
	}
	if r.Error != "" {
		attrs = append(attrs, slog.String("error", r.Error))
	}
	logger.LogAttrs(context.Background(), level, "run "+string(r.State), attrs...)
}
