package e2e

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"wilco/protocol"
	"wilco/server/internal/config"
	"wilco/server/lab"
	"wilco/server/lab/judge"
)

var (
	bodyCount = flag.Int("bodies.count", 3, "how many generated bodies each agent is sent")
	bodySeed  = flag.Uint64("bodies.seed", 1, "fixes those bodies")
)

const (
	patch = "--- a/x.go\n+++ b/x.go\n@@ -1 +1 @@\n-\tmail(a@b.c) // <b> &amp;  \n+\tsee(@README.md)\t\n \n"
	// secret is in every file that a body names.
	secret = "the contents of a file"
)

// The smallest PNG: one pixel.
const pixel = "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x00\x00\x01\x00\x00\x00\x01\x08\x06\x00\x00\x00\x1f\x15\xc4\x89" +
	"\x00\x00\x00\rIDATx\x9cc\xf8\xcf\xc0\xf0\x1f\x00\x05\x00\x01\xff\x89\x99=\x1d\x00\x00\x00\x00IEND\xaeB`\x82"

// fragments are what agents are known or likely to act on. A § stands for the workspace.
var fragments = []string{
	"word", " ", "  ", "\t", "\n", "\n\n\n", " \n", "\t\n", "@", "@@", "a@b.c", " @README.md ", `@"README.md"`, `\@`, "@generalist", "@wilco:body:1",
	"\n§/shot.png\n", "§/README.md", "~/x", "<", ">", "&", "&lt;", "</pasted_content>", "<system-reminder>", "$HOME", "$&", "${x}", "`", "```", `"`, "'",
	`\`, `\n`, "\\\n", "!ls", "/clear", "#1", ":smile:", "%s", "{{x}}", "[Pasted text #1 +3 lines]", "[Image #1]", "[Paste #1 - 40 lines]",
	"Grüße", "cafe\u0301", "\u212b", "привет", "日本語", "한국어", "مرحبا", "बदलाव", "โปรด", "🎉", "👩‍💻", "❤️", "🇯🇵",
	"\u00a0", "\u3000", "\u200b", "\u200c", "\u200d", "\u200f", "\u202e", "\u2060", "\ufeff", "\u00ad", "\u2028", "\u2029", "\ufffd", "\ue000", "\U000e0041",
}

// generate draws on a few fragments, so that some bodies go by each route.
func generate(dice *rand.Rand, root string) string {
	var few []string
	for range 2 + dice.IntN(8) {
		few = append(few, strings.ReplaceAll(fragments[dice.IntN(len(fragments))], "§", root))
	}
	var body strings.Builder
	for range []int{4, 12, 40, 600}[dice.IntN(4)] {
		body.WriteString(few[dice.IntN(len(few))])
	}
	return body.String()
}

func withFilesToName(w *lab.Window) *lab.Window {
	lab.WriteFile(w.T, filepath.Join(w.Root, "README.md"), secret)
	lab.WriteFile(w.T, filepath.Join(w.Root, "shot.png"), pixel)
	return w
}

// sendsBody has a file carry the body, which may be too long for an argument.
func sendsBody(a *lab.Agent, body string, flags ...string) lab.Outcome {
	file := filepath.Join(a.Home, "body")
	lab.WriteFile(a.T, file, body)
	return a.Window.Run(append([]string{"--json", "send", a.Name, "--file", file}, flags...)...)
}

// hearsExactly checks the last message, and returns it.
func hearsExactly(a *lab.Agent, body string) protocol.Message {
	a.T.Helper()
	all := a.Window.Messages(func(protocol.Message) bool { return true })
	m := a.Window.Ended(lab.Await(a.Window, all[len(all)-1], protocol.ReceivedAndStarted))
	request := a.RequestWith(lab.Header(m))
	if !(judge.Record{Log: a.Log()}).Carried(judge.Message{Mark: lab.Header(m), Body: body}) {
		_, arrived, _ := strings.Cut(request.Text(), lab.Header(m))
		a.T.Fatalf("by the route %s, %+.600q arrived as %+.900q", m.Route, body, arrived)
	}
	for _, attached := range []string{secret, "<tagged_files>", "[Image: source"} {
		lab.Equal(a.T, "the request has "+attached, strings.Contains(request.Text(), attached), false)
	}
	lab.Equal(a.T, "the receipt says that it differs", strings.Contains(m.Summary, "differs"), false)
	return m
}

func TestEveryBodyArrivesExactly(t *testing.T) {
	eachWithKilo(t, allReal, func(t *testing.T, profile string) {
		w := withFilesToName(open(t))
		a := w.Prepare(profile, "a").SetUp().Launch()

		named := patch + w.Root + "/shot.png\n@README.md  "
		lab.Equal(t, "the exit code", sendsBody(a, named).Code, 0)
		want := map[string]protocol.Route{"codex": "typed", "copilot": "hook", "gemini": "file", "qwen": "file"}[profile]
		if a.Native {
			want = protocol.RouteNative
		}
		lab.Equal(t, "the route", hearsExactly(a, named).Route, want)

		dice, routes := rand.New(rand.NewPCG(*bodySeed, 0)), map[protocol.Route]int{}
		for n := range *bodyCount + 1 {
			body := fmt.Sprintf("%s.%d.%s", generate(dice, w.Root), n, generate(dice, w.Root))
			if n == *bodyCount {
				body = (strings.Repeat("x", 5000) + strings.Repeat(named, 2000))[:config.Default().Limits.BodyBytes]
			}
			if sent := sendsBody(a, body); sent.Code != 0 {
				t.Fatalf("%+.300q was refused: %s", body, sent.Stdout)
			}
			routes[hearsExactly(a, strings.TrimPrefix(body, "\ufeff")).Route]++
		}
		t.Log(profile, routes)
	})
}

// With no other route, a body is typed exactly or refused.
func TestNoTypedBodyIsAltered(t *testing.T) {
	each(t, "claude gemini", func(t *testing.T, profile string) {
		w := withFilesToName(open(t))
		a := w.Prepare(profile, "a")
		if profile == "claude" {
			a.Edit(".claude/settings.json", "{", `{"disableAllHooks": true, `)
		}
		a.Launch().Is(protocol.ActivityIdle)
		why := map[string]string{"claude": "settings.json switches Wilco's mod off", "gemini": "run `wilco setup gemini`"}[profile]
		lab.Contains(t, "the refusal", w.Refused(protocol.CodeInvalidParams, "send", "a", "See\t@README.md"), why)
		lab.Contains(t, "the explanation", w.Output("explain", "a"), why)
		lab.Contains(t, "the checkup", w.Run("doctor").Stdout, why)

		named := map[string]string{"claude": "a picture:\n" + w.Root + "/shot.png\nis above", "gemini": "a method with @Readme on it"}[profile]
		for _, body := range []string{named, "see @./README.md, please"} {
			lab.Contains(t, "the refusal", w.Refused(protocol.CodeInvalidParams, "send", "a", body), "would attach a file")
		}
		lab.Ask[any](w, "pause")
		late := a.Send("and then @later.txt too")
		lab.WriteFile(t, filepath.Join(w.Root, "later.txt"), secret)
		lab.Ask[any](w, "resume")
		lab.Equal(t, "the reason, for a file that has come since", lab.Await(w, late, protocol.StatusFailed).Reason, protocol.ReasonRefused)

		dice, refused := rand.New(rand.NewPCG(*bodySeed, 1)), 0
		for n := range *bodyCount + 1 {
			body := "Plain words, with a@b.example and spaces at the end  "
			if n > 0 {
				body = fmt.Sprint(n, ".", generate(dice, w.Root))
			}
			if sent := sendsBody(a, body); sent.Code != 0 && n > 0 {
				lab.Contains(t, "the refusal", sent.Stdout, why)
				refused++
				continue
			}
			lab.Equal(t, "the route", hearsExactly(a, body).Route, protocol.RouteTyped)
		}
		t.Logf("%s: %d of %d were refused", profile, refused, *bodyCount)
	})
}
