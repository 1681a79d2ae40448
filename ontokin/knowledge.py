KnowledgeBase = connect = None
