package session

import (
	"context"
	"errors"
	"strings"
	"time"

	"stet/internal/llm"
	"stet/session/event"
	"stet/session/history"
	"stet/store"
)

// requester sends a branch to its model, and writes each request's line of the ledger.
type requester struct {
	*cursor
	kind       store.RequestKind // of the branch's ordinary steps
	onResponse func()
}

// reply sends the whole branch and stores what comes back, even if that is only the start of a reply.
func (r *requester) reply(ctx context.Context) (llm.Reply, error) {
	r.keepAlive.stop()
	response, line, err := r.send(ctx, r.kind, r.branch.End(), nil)
	reply := response.Reply
	if err != nil {
		if ctx.Err() == nil || strings.TrimSpace(reply.Text) == "" {
			return llm.Reply{}, errors.Join(err, r.record(line))
		}
		// Thinking and calls cannot be resumed, but what the person has read stays in the conversation.
		reply = llm.Reply{Text: reply.Text, Stop: llm.StopInterrupted}
	}
	if failed := r.append(&store.Node{Kind: store.KindReply}, &store.Body{Reply: &reply}, line); failed != nil {
		return reply, failed
	}
	return reply, err
}

// send makes one request of the branch up to end, plus an instruction that does not enter the history. The ledger
// line is nil if the provider counted nothing for a request that failed.
func (r *requester) send(ctx context.Context, kind store.RequestKind, end history.Point, instruction *llm.Input) (llm.Response, *store.Request, error) {
	s := r.snapshot()
	request := s.requestTo(end, r.tree.Affinity)
	if previous := s.survey.Previous; r.env.opts.Attempt != nil && request.Anchor == 0 && previous != nil {
		// After a change of model, this writes an entry that the next attempt on that model can read.
		request.Anchor = min(s.branch.At(previous.Tail).Messages, end.Messages)
	}
	if instruction != nil {
		request.History = append(request.History, s.Encode(instruction, s.branch.Prefix.Settings))
	}
	expected := r.expectation(s, end)
	lineOf := func(kind store.RequestKind, response llm.Response) *store.Request {
		line := s.ledgerLine(kind, end, response.Usage, r.env.now().Add(-time.Since(response.Started)))
		if kind != store.RequestSide {
			line.Turn = r.meter.read().prompt
		}
		line.Response, line.FirstByte, line.Took = response.ID, response.FirstByte.Seconds(), time.Since(response.Started).Seconds()
		expected.Unmarked = response.Unmarked
		line.Verdict = s.terms(line.Time).Diagnose(response.Usage, expected, response.Diagnosis)
		return line
	}
	var unrecorded error
	r.reporter.emit(event.RequestStarted{Kind: kind, Model: s.survey.Model})
	response, err := s.Stream(ctx, request, func(p llm.Progress) {
		if change, adapted := p.(llm.Adapted); adapted {
			r.reporter.warn("Adapting: " + string(change) + ".")
			return
		}
		retry, retrying := p.(llm.Retry)
		if retrying && retry.Usage.Prompt() > 0 {
			unrecorded = errors.Join(unrecorded, r.record(lineOf(store.RequestCut, llm.Response{Usage: retry.Usage, Started: time.Now()})))
		} else if !retrying && r.onResponse != nil {
			r.onResponse()
		}
		if retrying || instruction == nil {
			r.reporter.emit(event.Streamed{Progress: p})
		}
	})
	if unrecorded != nil {
		r.reporter.warn("A failed attempt is missing from the bill: " + unrecorded.Error())
	}
	switch {
	case err == nil:
		return response, lineOf(kind, response), nil
	case response.Usage.Prompt() > 0:
		return response, lineOf(store.RequestCut, response), err
	}
	return response, nil, err
}
