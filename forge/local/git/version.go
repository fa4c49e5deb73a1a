package git

// OldestVersion is the oldest git that Docket supports, and is tested with.
const OldestVersion = "2.39"
