package router

// About what a read takes in memory, besides the text of its ids and values.
const (
	// valueBytes is for a cell, and for its field in the command to the store.
	valueBytes = 48
	// idBytes is for a command, and for the id's place in the result.
	idBytes = 160
)

// waitingBytes is what the job holds while it waits for its store.
func (j *job) waitingBytes() int {
	bytes := len(j.IDs) * (idBytes + len(j.Features)*valueBytes)
	for _, id := range j.IDs {
		bytes += len(id)
	}
	return bytes
}

// textBytes is the size of the values that the job has read.
func (j *job) textBytes() (bytes int) {
	for id := range j.IDs {
		for _, cell := range j.Row(id) {
			bytes += len(cell.Text)
		}
	}
	return bytes
}
