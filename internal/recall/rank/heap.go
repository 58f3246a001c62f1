package rank

import "container/heap"

type scored struct {
	n     int64
	score float64
}

// A queue is a heap of records: the best first, and of equals the newest. A search takes a few of many thousands.
type queue []scored

// take removes up to count, and returns their numbers.
func (r *queue) take(count int) (numbers []int64) {
	for range min(count, len(*r)) {
		numbers = append(numbers, heap.Pop(r).(scored).n)
	}
	return numbers
}

func (r queue) Len() int      { return len(r) }
func (r queue) Swap(i, j int) { r[i], r[j] = r[j], r[i] }
func (r *queue) Push(s any)   { *r = append(*r, s.(scored)) }

func (r queue) Less(i, j int) bool {
	return r[i].score > r[j].score || r[i].score == r[j].score && r[i].n > r[j].n
}

func (r *queue) Pop() any {
	last := (*r)[len(*r)-1]
	*r = (*r)[:len(*r)-1]
	return last
}
