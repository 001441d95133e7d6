/** The keys of field metadata that Delta and Spark define. */
export const FIELD_KEYS = {
  id: "delta.columnMapping.id",
  physicalName: "delta.columnMapping.physicalName",
  nestedIds: "delta.columnMapping.nested.ids",
  typeChanges: "delta.typeChanges",
  invariant: "delta.invariants",
  generation: "delta.generationExpression",
  identityStart: "delta.identity.start",
  identityStep: "delta.identity.step",
  identityMark: "delta.identity.highWaterMark",
  identityExplicit: "delta.identity.allowExplicitInsert",
  default: "CURRENT_DEFAULT",
  comment: "comment",
  charType: "__CHAR_VARCHAR_TYPE_STRING",
  collations: "__COLLATIONS",
} as const;
