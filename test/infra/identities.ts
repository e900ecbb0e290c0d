/**
 * By stack and logical id: each resource's type, and its values for the properties that `properties` lists for that
 * type. Other types are left out.
 */
export function identitiesIn(templates, properties: Record<string, string[]>) {
  const identities = {};
  for (const [stackName, { Resources }] of Object.entries(templates)) {
    for (const [logicalId, { Type, Properties = {} }] of Object.entries(Resources)) {
      if (!properties[Type]) continue;
      const values = Object.entries(Properties).filter(([name]) => properties[Type].includes(name));
      identities[`${stackName}/${logicalId}`] = { Type, ...Object.fromEntries(values) };
    }
  }
  return identities;
}
