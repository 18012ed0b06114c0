package services

// Readers and freeze windows name their time zones, which a container often has no files for.
import _ "time/tzdata"
