"""What runs a kernel, given its manifests. `kerngrad bind torch` copies these modules into its output."""
