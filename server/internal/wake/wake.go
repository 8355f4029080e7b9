// Package wake tells a goroutine that there is something to look at.
package wake

// Signal wakes whoever waits on a channel with room for one, now or later. It never blocks.
func Signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
