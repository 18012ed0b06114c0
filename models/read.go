package models

// Read is what asking a registration for one key causes.
type Read struct {
	// ID is what the calling app builds from the key, and sends to the router.
	ID string `json:"id"`
	// Description is empty if the feature or its source is missing, or the store is of an unknown type.
	Description Message `json:"description"`
	// ClientFile must be deployed beside the routers. It is empty if they need none.
	ClientFile string `json:"client_file,omitempty"`
}

// PreviewRead works out a read without making it. The feature and the source may be nil.
func PreviewRead(site Assumptions, registration, feature, source *Item, input KeyInput) Read {
	read := Read{ID: registration.KeyRule().Build(input)}
	if registration.IsLocalFill(site) {
		loader := registration.Text(ColMapFunc)
		read.Description = Say("the calling app runs the loader %s; the router is not called", loader)
		return read
	}
	if sourceType := source.SourceType(); sourceType != nil && feature != nil {
		read.Description = sourceType.DescribeRead(read.ID, source.Config(), feature.Config())
		read.ClientFile = sourceType.ClientFile(source.Config())
	}
	return read
}
