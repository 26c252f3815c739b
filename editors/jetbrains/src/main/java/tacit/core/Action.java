package tacit.core;

/** What Find Action offers. In plugin.xml, each one's id is "Tacit." and its name. */
public enum Action {
  EDIT,
  FIX,
  DOCUMENT,
  TYPES,
  SIMPLIFY,
  GENERATE,
  TEST,
  EXPLAIN,
  SHOW_SUGGESTION,
  ACCEPT,
  REJECT,
  REFINE,
  CHAT,
  NEW_CHAT,
  LESSONS,
  SET_UP,
  RESTART
}
