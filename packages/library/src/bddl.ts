export * from '@teamgraph/bddl';
