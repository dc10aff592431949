progress: null
