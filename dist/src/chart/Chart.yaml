apiVersion: v2
name: baton
description: A Redis- and Valkey-compatible cluster or group whose rollouts and scaling go unnoticed
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
