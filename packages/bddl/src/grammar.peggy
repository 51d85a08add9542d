// BDDL, to the tree that syntax.ts types. After a change: npm run generate --workspace @teamgraph/bddl
//
// Nothing backtracks past a keyword. Where the text goes wrong, a rule reports it on the spot through `options`, so
// that a message can say what was being read. Every token takes the blank space after it.

{
  const { expected: fail, unclosed, tooDeep, nestedInAtom, maxNesting } = options;
  let nesting = 0;
}

Problem
  = _ start:ProblemStart name:ProblemName sections:Section* SectionsEnd End { return { at: start, name, sections }; }

BareCondition
  = _ @RequiredCondition End

ProblemStart
  = "(" _ ("define"i Boundary / "" { fail('"define"', offset(), ['define']); }) { return offset(); }
  / "" { fail('"(define (problem NAME) ...)"', offset()); }

ProblemName
  = "(" _ ("problem"i Boundary / "" { fail('"problem"', offset(), ['problem']); }) @RequiredName Close
  / "" { fail('"(problem NAME)"', offset()); }

Section
  = "(" _ section:SectionBody Close { section.at = offset(); return section; }

SectionBody
  = ":domain"i Boundary name:RequiredName { return { kind: 'domain', at: 0, name }; }
  / ":objects"i Boundary groups:ObjectGroup* { return { kind: 'objects', at: 0, groups }; }
  / ":init"i Boundary conditions:Condition* { return { kind: 'init', at: 0, conditions }; }
  / ":goal"i Boundary condition:RequiredCondition SecondGoal? { return { kind: 'goal', at: 0, condition }; }
  / ":requirements"i Boundary (":"? Name)* { return { kind: 'requirements', at: 0 }; }
  / "" { fail('a section', offset(), [':domain', ':objects', ':init', ':goal', ':requirements']); }

SecondGoal
  = "(" { fail('")": :goal holds one condition, so wrap several in (and ...)', offset()); }

SectionsEnd
  = ")" _
  / !. { unclosed(); }
  / "" { fail('a section or ")"', offset()); }

ObjectGroup
  = names:Name+ type:("-" _ @RequiredName)? { return { names, type }; }

Condition
  = Enter condition:ConditionBody Close { nesting--; condition.at = offset(); return condition; }

Enter
  = "(" _ { if (++nesting > maxNesting) tooDeep(offset()); }

ConditionBody
  = !KeywordAhead @Atom
  / "and"i Boundary operands:Condition* { return { kind: 'and', at: 0, operands }; }
  / "or"i Boundary operands:Condition* { return { kind: 'or', at: 0, operands }; }
  / "not"i Boundary operand:RequiredCondition { return { kind: 'not', at: 0, operand }; }
  / "imply"i Boundary premise:RequiredCondition conclusion:RequiredCondition
    { return { kind: 'imply', at: 0, premise, conclusion }; }
  / "forall"i Boundary binding:Binding body:RequiredCondition { return { kind: 'forall', at: 0, binding, body }; }
  / "exists"i Boundary binding:Binding body:RequiredCondition { return { kind: 'exists', at: 0, binding, body }; }
  / "forn"i Boundary count:Count binding:Binding body:RequiredCondition
    { return { kind: 'forn', at: 0, count, binding, body }; }
  / "forpairs"i Boundary left:Binding right:Binding body:RequiredCondition
    { return { kind: 'forpairs', at: 0, left, right, body }; }
  / "fornpairs"i Boundary count:Count left:Binding right:Binding body:RequiredCondition
    { return { kind: 'fornpairs', at: 0, count, left, right, body }; }
  / "" { fail('a predicate or a connective', offset()); }

KeywordAhead
  = ("and"i / "or"i / "not"i / "imply"i / "forall"i / "exists"i / "fornpairs"i / "forn"i / "forpairs"i) !NameCharacter

Atom
  = !"?" predicate:Name args:Name* ("(" { nestedInAtom(predicate, offset()); })?
    { return { kind: 'atom', at: 0, predicate, args }; }

RequiredCondition
  = Condition
  / "" { fail('a condition in parentheses', offset()); }

Binding
  = "(" _ variable:RequiredName ("-" _ / "" { fail('"-" and a type, as in (?cup - cup.n.01)', offset()); })
    type:RequiredName Close { return { variable, type }; }
  / "" { fail('a variable and its type, such as (?cup - cup.n.01)', offset()); }

Count
  = "(" _ digits:$[0-9]|1..9| _ ")" _ { return Number(digits); }
  / "" { fail('a whole number in parentheses, such as (2)', offset()); }

RequiredName
  = Name
  / "" { fail('a name', offset()); }

Name
  = text:$("?"? !"-" NameCharacter+) _ { return { text, at: offset() }; }

NameCharacter
  = [a-zA-Z0-9_.\-'\u00C0-\u1FFF\u3040-\uD7FF]

Boundary
  = !NameCharacter _

Close
  = ")" _
  / !. { unclosed(); }
  / "" { fail('")"', offset()); }

End
  = !.
  / "" { fail('the end of the text, as every "(" is closed', offset()); }

_
  = ([ \t\n\f\u00A0] / ";" [^\n]*)*
