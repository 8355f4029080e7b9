package cli

import (
	"bufio"
	"os"
	"strings"

	"golang.org/x/term"
)

// canAsk reports a person who sees the output and can answer it.
func (a *app) canAsk() bool {
	return !a.json && term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stdout.Fd()))
}

// agrees asks a question, to which anything but yes is no.
func (a *app) agrees(question string) bool {
	a.out.write(a.out.paint(bold.of(question)) + " [y/N] ")
	answer, err := bufio.NewReader(os.Stdin).ReadString('\n')
	if err != nil {
		a.out.line()
		return false
	}
	answer = strings.ToLower(strings.TrimSpace(answer))
	return answer == "y" || answer == "yes"
}
