name: openai-community/openai-gpt
