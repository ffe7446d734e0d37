"""What every stage shares: findings, located YAML, safe writes and git."""
