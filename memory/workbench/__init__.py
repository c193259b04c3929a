"""What the pages hold for each student: their chats, their lanes, and the saving of both."""
