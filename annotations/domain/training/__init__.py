"""Training a generator on a project's inputs."""
